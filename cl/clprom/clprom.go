// Package clprom gives package cl's counts to Prometheus. It is apart so that other programs do not link Prometheus.
package clprom

import (
	"github.com/prometheus/client_golang/prometheus"

	"oclproxy.example/oclproxy/cl"
)

var (
	live      = prometheus.NewDesc("opencl_objects", "OpenCL objects that are alive.", []string{"kind"}, nil)
	refused   = prometheus.NewDesc("opencl_refused_total", "Uses of an object that was closed.", nil, nil)
	collected = prometheus.NewDesc("opencl_collected_total", "Objects that the garbage collector had to close.", nil, nil)
	reclaimed = prometheus.NewDesc("opencl_reclaimed_total", "Old events that were taken from the driver.", nil, nil)
)

// Collector is a prometheus.Collector. Register its zero value.
type Collector struct{}

// Describe implements prometheus.Collector.
func (Collector) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{live, refused, collected, reclaimed} {
		out <- desc
	}
}

// Collect implements prometheus.Collector.
func (Collector) Collect(out chan<- prometheus.Metric) {
	stats := cl.ReadStats()
	for kind, count := range stats.Live {
		out <- prometheus.MustNewConstMetric(live, prometheus.GaugeValue, float64(count), kind)
	}
	for desc, count := range map[*prometheus.Desc]uint64{refused: stats.Refused, collected: stats.Collected, reclaimed: stats.Reclaimed} {
		out <- prometheus.MustNewConstMetric(desc, prometheus.CounterValue, float64(count))
	}
}
