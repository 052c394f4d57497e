"""The one judge: verdict.judge() takes Evidence, and gives results. It is pure."""
