func.func private @common()
