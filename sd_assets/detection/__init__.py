"""What is on the tower: candidates, their scores and the rules that keep them."""
