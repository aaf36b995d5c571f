test_sources += files('test_encoder.c')
test_sources += files('test_lstm.c', 'test_sequence_network.c')
