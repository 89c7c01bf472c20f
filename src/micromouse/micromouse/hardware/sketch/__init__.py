"""The protocol of the sketch in firmware/: a stream of samples one way, and horizons the other."""
