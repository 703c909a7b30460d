"""The front end, which translates Python functions into the IR for the types they meet."""
