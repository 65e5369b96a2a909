"""Stand-in: declares no target."""

def py_binary(**_kwargs):
    pass

def py_library(**_kwargs):
    pass

def py_test(**_kwargs):
    pass
