"""The code that talks to Numba. Nothing else imports it before it is needed."""
