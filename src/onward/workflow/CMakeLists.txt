onward_layer(workflow PUBLIC onward_maps onward_report)
