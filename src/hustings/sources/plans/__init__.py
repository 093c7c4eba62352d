"""What a plan is given: limits, other plans and positions."""
