name: herma
description: Passes tool calls and replies to Herma's hooks, and blocks a call when they fail
