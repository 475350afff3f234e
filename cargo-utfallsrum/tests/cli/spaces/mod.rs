//! The outcome spaces of this project's own logic and commands. Those of the MCP tools are in `mcp`.

mod commands;
mod model;
mod verdict;
