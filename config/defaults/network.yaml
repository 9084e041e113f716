encoder: null
width: 256
conditioning: film
history: true
shared: true
attention: true
jacobian_query: true
