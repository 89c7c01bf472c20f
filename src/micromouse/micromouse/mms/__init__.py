"""Both sides of the mms simulator's protocol: our algorithm in mms, and others' on our robot."""
