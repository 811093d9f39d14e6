"""`review`: the monthly alarm-fatigue review, on the terminal and as Markdown, HTML and JSON."""
