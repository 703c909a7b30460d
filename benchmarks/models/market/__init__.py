"""Shoppers who choose a brand by chance and by what their friends buy."""
