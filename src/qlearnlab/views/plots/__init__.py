"""Pictures, as Matplotlib figures. None of them needs pyplot or a screen."""
