"""What a kernel works on: the types of a model, and its objects laid out in columns."""
