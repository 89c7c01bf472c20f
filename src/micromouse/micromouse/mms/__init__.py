"""An algorithm for the mms simulator, which it talks to over standard input and output."""
