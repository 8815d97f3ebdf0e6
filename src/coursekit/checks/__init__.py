"""One module per lesson: its checks and their hints."""
