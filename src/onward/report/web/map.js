// A Leaflet map whose only background is the model's own roads.
"use strict";

const pointsOf = (road) => road.line.map(([lon, lat]) => [lat, lon]);

// Leaflet would take a plain string for markup.
const labelled = (layer, text, options = {}) => layer.bindTooltip(html("span", {}, text), options);

class RoadMap {
  constructor(node) {
    this.leaflet = L.map(node, { preferCanvas: true, zoomSnap: 0.25, maxZoom: 20 });
    this.leaflet.createPane("roads").style.zIndex = 300;
    this.roads = L.layerGroup().addTo(this.leaflet);
    this.marks = L.layerGroup().addTo(this.leaflet);
    L.control.scale({ imperial: false }).addTo(this.leaflet);
    this.leaflet.attributionControl.addAttribution(
      'Roads © <a href="https://www.openstreetmap.org/copyright" rel="noreferrer">OpenStreetMap</a> contributors');
  }

  // Busier roads are darker. A few layers of many lines draw far faster than a layer for each road.
  drawRoads(roads) {
    const shades = ["#d9dee4", "#c0c8d1", "#a3aebb", "#8290a1"];
    const most = roads.reduce((trips, road) => Math.max(trips, road.trips), 1);
    const levelOf = (road) => Math.ceil(Math.sqrt(road.trips / most) * (shades.length - 1));
    this.roads.clearLayers();
    shades.forEach((color, level) => {
      const lines = roads.filter((road) => levelOf(road) === level).map(pointsOf);
      L.polyline(lines, { color, weight: 1 + level / 2, pane: "roads", interactive: false }).addTo(this.roads);
    });
  }

  fit(roads) {
    this.leaflet.fitBounds(L.latLngBounds(roads.flatMap(pointsOf)), { padding: [16, 16], animate: false });
  }

  line(roads, style) {
    return L.polyline(roads.map(pointsOf), { interactive: false, ...style }).addTo(this.marks);
  }

  dot(point, style) {
    return L.circleMarker(point, { color: "#fff", weight: 1, fillOpacity: 1, ...style }).addTo(this.marks);
  }
}
