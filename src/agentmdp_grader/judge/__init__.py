"""What a lab is made of, and marking it. The judge and the answers exchange only plain data."""
