test_sources += files('test_gradients.c')
test_sources += files('test_word_network.c')
