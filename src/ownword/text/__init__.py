"""Reading documents, chats and tables, and turning text into words and tokens."""
