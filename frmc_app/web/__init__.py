"""Where FRMC meets the web server."""
