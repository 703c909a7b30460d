"""Reading the user's Python code, and spelling its types and values as source again."""
