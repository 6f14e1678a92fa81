ID = "undefined-variable"
