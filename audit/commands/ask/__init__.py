"""`ask`: what needs me, and was this urgency right?"""
