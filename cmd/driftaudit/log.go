package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"k8s.io/klog/v2"

	"github.com/driftaudit/driftaudit/internal/mask"
)

type logConfig struct {
	Format string `json:"format,omitempty"`
	Level  string `json:"level,omitempty"`
}

var logLevels = map[string]slog.Level{
	"": slog.LevelInfo, "debug": slog.LevelDebug, "info": slog.LevelInfo, "warn": slog.LevelWarn, "error": slog.LevelError,
}

// configureLog also takes over what libraries log, so that it is masked and keeps the format.
func (t *terminal) configureLog(c logConfig) error {
	if !slices.Contains([]string{"", "text", "json"}, c.Format) {
		return fmt.Errorf("--log-format: %q is no format: use text or json", c.Format)
	}
	if _, known := logLevels[c.Level]; !known {
		return fmt.Errorf("--log-level: %q is no level: use debug, info, warn or error", c.Level)
	}
	t.log, t.structured = newLogger(t, c), c.Format == "json"
	libraries := slog.New(slog.DiscardHandler)
	if c.Level == "debug" {
		libraries = t.log
	}
	slog.SetDefault(libraries)
	klog.SetSlogLogger(libraries)
	return nil
}

func newLogger(w io.Writer, c logConfig) *slog.Logger {
	level := logLevels[c.Level]
	if c.Format == "json" {
		return slog.New(slog.NewJSONHandler(w, &slog.HandlerOptions{Level: level, ReplaceAttr: maskAttr}))
	}
	return slog.New(plainHandler{w: w, level: level})
}

func maskAttr(_ []string, attr slog.Attr) slog.Attr {
	if kind := attr.Value.Kind(); kind == slog.KindString || kind == slog.KindAny {
		attr.Value = slog.StringValue(mask.Text(attr.Value.String()))
	}
	return attr
}

// plainHandler writes lines for people: "warning: message key=value".
type plainHandler struct {
	w     io.Writer
	level slog.Level
	attrs []slog.Attr
}

func (h plainHandler) Enabled(_ context.Context, level slog.Level) bool { return level >= h.level }

func (h plainHandler) WithGroup(string) slog.Handler { return h }

func (h plainHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	h.attrs = slices.Concat(h.attrs, attrs)
	return h
}

func (h plainHandler) Handle(_ context.Context, record slog.Record) error {
	var line strings.Builder
	switch {
	case record.Level >= slog.LevelError:
		line.WriteString("error: ")
	case record.Level >= slog.LevelWarn:
		line.WriteString("warning: ")
	}
	line.WriteString(safe(record.Message))
	record = record.Clone()
	record.AddAttrs(h.attrs...)
	for attr := range record.Attrs {
		value := mask.Text(attr.Value.Resolve().String())
		if value == "" || strings.ContainsFunc(value, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }) {
			value = strconv.Quote(value)
		}
		fmt.Fprintf(&line, " %s=%s", attr.Key, value)
	}
	_, err := fmt.Fprintln(h.w, line.String())
	return err
}

// safe readies text from a cluster, a repository or an error for a terminal.
func safe(text string) string { return printable(mask.Text(text)) }

// printable keeps text from steering a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		steers := unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
		if steers && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
