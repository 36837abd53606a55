"""Where the tower is: saliency, depth, the prior and the views."""
