func.func private @narrow()
