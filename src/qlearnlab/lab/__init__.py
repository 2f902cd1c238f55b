"""The browser lab. The engine does all the work here, and the page draws what it is sent."""
