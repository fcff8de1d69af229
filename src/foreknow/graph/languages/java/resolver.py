"""Resolves Java names. All of the rules are shared with Kotlin."""

from foreknow.graph.languages.shared.jvm import JvmResolver

RESOLVER = JvmResolver
