"""The networks that find faces and read their contours and regions."""
