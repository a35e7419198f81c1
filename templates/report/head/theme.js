// The reader's choice of theme holds for every report from this place, and is set before anything is drawn.
try {
  const theme = localStorage.getItem("driftaudit-theme");
  if (theme) document.documentElement.dataset.theme = theme;
} catch {
  // A sandboxed preview has no storage, and follows the system.
}
