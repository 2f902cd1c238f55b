"""Pictures made of text, as Rich renderables."""
