"""What makes `core` fast on large models and safe on awkward ones. Start at `solving`.

Tests hold it to the plain versions in `core`, and to exact fractions. A model of up to
1,000 states needs NumPy alone. SciPy is imported only for larger ones.
"""
