arguments: {}
