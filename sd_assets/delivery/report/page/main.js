showSummary();
showScores();
showGallery();
setUpViewer();
