"""Stand-in: every machine has one name."""

def get_host_triple(_ctx):
    return struct(arch = "arch", str = "triple", system = "system")
