executable('replay', 'replay.c', dependencies: [admin_alone, variants[backend]])
