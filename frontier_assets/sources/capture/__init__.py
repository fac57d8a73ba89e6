"""Links that the analyst pasted into a file or sent to the Telegram bot."""
