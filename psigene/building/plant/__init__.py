"""What the patterns of plant have in common, and their longer equations."""
