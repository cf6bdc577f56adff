onward_layer(workflow PUBLIC onward_report)
