"""Stand-in: declares nothing."""

def crate_universe_dependencies():
    pass
