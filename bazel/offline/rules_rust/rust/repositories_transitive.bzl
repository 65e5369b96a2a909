"""Stand-in: declares nothing."""

def rules_rust_transitive_dependencies():
    pass
