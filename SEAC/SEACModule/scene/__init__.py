"""All that the module does, without Qt. Start at `workspace.Workspace`, which is handed its scene.

The scene is the only store: the classes here read their state from nodes, and `Workspace.tick` brings whatever
depends on it up to date. So a click placed by the mouse, by a script or by loading a scene has the same effect.
"""
