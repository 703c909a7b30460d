"""Records and the user's classes to one checked model."""
