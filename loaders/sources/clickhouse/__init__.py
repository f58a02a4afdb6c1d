"""The tables that an OpenTelemetry Collector fills in ClickHouse."""
