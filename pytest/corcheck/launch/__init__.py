"""The one way to run an app: launcher.run() takes a Launch, and gives Evidence."""
