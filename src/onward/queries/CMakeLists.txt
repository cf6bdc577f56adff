onward_layer(queries PUBLIC onward_report)
