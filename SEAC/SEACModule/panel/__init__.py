"""The widgets. They pass what the user does to the scene layer and show its state, and decide nothing themselves."""
