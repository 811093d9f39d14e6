"""One module or folder for each command, with its logic and its view side by side."""
