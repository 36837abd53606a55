showFlight();
if (report.lines) showLines();
else showSightings(), showScores();
showGallery();
setUpViewer();
