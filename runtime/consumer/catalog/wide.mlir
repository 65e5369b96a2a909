func.func private @wide()
