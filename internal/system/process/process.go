// Package process keeps other programs within their deadlines.
package process
