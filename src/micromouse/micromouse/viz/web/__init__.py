"""What the pages share: `board.js` draws and zooms a maze, and `player.js` moves through time."""
